#include "unshipped_releases.hpp"
#include "upload_regressions.hpp"

FLAKECAST_PLUGINS(flakecast::releases::UploadRegressions, flakecast::releases::UnshippedReleases)
