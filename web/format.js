// Numbers and times as words. Times are UTC.

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** @param {number} value */
export const whole = (value) => Math.round(value).toLocaleString("en-US");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} share */
export const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(share * 100).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`);

/** Never rounds a probability to a certainty. @param {number} probability */
export const odds = (probability) => (probability > 0.99 ? ">99%" : probability < 0.01 ? "<1%" : percent(probability));

/** @param {number} minutes */
export function runnerTime(minutes) {
  return minutes < 120 ? `${whole(minutes)} min` : `${minutes < 600 ? (minutes / 60).toFixed(1) : whole(minutes / 60)} h`;
}

/** @param {number} milliseconds */
export function lapse(milliseconds) {
  const minutes = Math.max(0, Math.round(milliseconds / 60000));
  if (minutes < 90) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} h` : counted(Math.round(minutes / 1440), "day");
}

/** @param {string | number} time */
const dayAndMonth = (time) => `${new Date(time).getUTCDate()} ${MONTHS[new Date(time).getUTCMonth()]}`;

/** @param {string | number} time */
export const dateOf = (time) => `${dayAndMonth(time)} ${new Date(time).getUTCFullYear()}`;

/** With its year, unless that is the reader's own. @param {string | number} time */
export const dayOf = (time) => (new Date(time).getUTCFullYear() === new Date().getUTCFullYear() ? dayAndMonth : dateOf)(time);

/** @param {string | number | undefined} time */
export const minuteOf = (time) => (time ? `${dayOf(time)} ${new Date(time).toISOString().slice(11, 16)}` : "–");

/** When a step starts, in milliseconds. @param {Axis} axis @param {number} step */
export const stepStart = (axis, step) => Date.parse(axis.start ?? "") + step * axis.step_s * 1000;

/** @param {Axis} axis @param {number} step */
export function stepName(axis, step) {
  if (axis.step_s > 86400) return `${dayOf(stepStart(axis, step))} to ${dayOf(stepStart(axis, step + 1) - 1)}`;
  return (axis.step_s < 86400 ? minuteOf : dayOf)(stepStart(axis, step));
}

/** "a day", "every 14 days". @param {Axis} axis */
export function perStep({ step_s: seconds }) {
  return { 3600: "an hour", 86400: "a day", 604800: "a week" }[seconds] ?? `every ${seconds < 86400 ? `${seconds / 3600} hours` : `${seconds / 86400} days`}`;
}

/** @param {Axis} axis @param {string} time */
export const stepAt = (axis, time) => Math.floor((Date.parse(time) - stepStart(axis, 0)) / (axis.step_s * 1000));

/** "flaky_test" becomes "Flaky test". @param {string} name */
export const asWords = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** @param {Cost | undefined} cost */
export function costLine(cost) {
  if (!cost?.reds) return "";
  const parts = [counted(cost.reds, "red"), cost.reruns && counted(cost.reruns, "re-run")];
  return [...parts, cost.runner_minutes >= 1 && runnerTime(cost.runner_minutes)].filter(Boolean).join(" · ");
}
