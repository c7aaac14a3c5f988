// What holds for every view: the history's summary, and who is reading.

/** A report has no session. @type {{summary?: Summary, session?: Session}} */
export const context = {};

/** Names a repository only where the history has several. @param {string | string[] | undefined} repos */
export const repoNote = (repos) => (context.summary?.repos.length ?? 0) > 1 && [repos ?? []].flat().join(", ");

/** The owner that stands for what nobody owns. */
export const NO_OWNER = "-";

/** @param {string} owner */
export const ownerName = (owner) => (owner === NO_OWNER ? "No owner" : owner);
