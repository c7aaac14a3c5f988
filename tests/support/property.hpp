#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

/// Checks a RapidCheck property inside a GoogleTest test. CTest fixes the seed.
#define EXPECT_PROPERTY(...) EXPECT_TRUE(rc::check(__VA_ARGS__))
