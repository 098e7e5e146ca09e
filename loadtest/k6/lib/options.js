// The executors and thresholds that the scenarios share.

import exec from "k6/execution";
import { Counter } from "k6/metrics";
import { AUDIT_THRESHOLDS } from "./audit.js";
import {
  CHECK_SPEED,
  DURATION,
  MAX_FAILED_PERCENT,
  MAX_P95_MS,
  RATE,
  VISITORS,
  wholeNumber,
} from "./settings.js";

// k6 only logs an exception, and drops a visitor who outlasts the run. Neither may pass.
const unfinished = new Counter("unfinished_visits");

/**
 * Wraps what one visitor does, so that a visit that breaks off fails the run.
 * @template Data
 * @param {(data: Data) => void} steps
 * @returns {(data: Data) => void}
 */
export function visit(steps) {
  return (data) => {
    // When it is short of CPU, k6 starts a few visits too many, for whom there is no stock.
    if (exec.scenario.iterationInTest >= VISITORS) return;
    unfinished.add(1);
    steps(data);
    unfinished.add(-1);
  };
}

/** @param {number} visitSeconds How long a visitor may stay before another finds no room. */
export function crowd(visitSeconds) {
  // Where speed is not judged, there is room for everyone, however slow the target.
  const needed = CHECK_SPEED ? Math.ceil(RATE * visitSeconds) : VISITORS;
  return { preAllocatedVUs: wholeNumber("VUS", needed, 1, 1000000), gracefulStop: "3m" };
}

/**
 * RATE new visitors a second, however slowly the earlier ones are served.
 * @param {number} visitSeconds
 * @returns {import("k6/options").ConstantArrivalRateScenario}
 */
export function steadyArrivals(visitSeconds = 2) {
  const executor = "constant-arrival-rate";
  return { executor, rate: RATE, duration: `${DURATION}s`, ...crowd(visitSeconds) };
}

/**
 * Thresholds that a slow machine can miss though nothing is wrong.
 * @param {Record<string, string[]>} thresholds
 */
export function ifSpeedCounts(thresholds) {
  return CHECK_SPEED ? thresholds : {};
}

/** @param {string} name */
function routeThresholds(name) {
  return {
    [`http_reqs{name:${name}}`]: ["count>0"],
    ...ifSpeedCounts({
      [`http_req_duration{name:${name}}`]: [`p(95)<${MAX_P95_MS}`],
      [`http_req_failed{name:${name}}`]: [`rate<=${MAX_FAILED_PERCENT / 100}`],
    }),
  };
}

/**
 * @param {Record<string, import("k6/options").Scenario>} scenarios
 * @param {string[]} routes The requests that must be made, and are judged each on its own.
 * @param {Record<string, string[]>} [thresholds]
 * @returns {import("k6/options").Options}
 */
export function optionsFor(scenarios, routes, thresholds) {
  return {
    scenarios,
    thresholds: {
      checks: ["rate==1"],
      unfinished_visits: ["count==0"],
      ...ifSpeedCounts({ dropped_iterations: ["count==0"] }),
      ...Object.assign({}, ...routes.map(routeThresholds)),
      ...AUDIT_THRESHOLDS,
      ...thresholds,
    },
    batchPerHost: 0, // no limit, so that the rivals of a race all start at once
    maxRedirects: 0,
    setupTimeout: "5m",
    teardownTimeout: "10m",
    summaryTrendStats: ["med", "p(95)", "p(99)", "max"],
    // Without `url`, which holds ids and would make a time series of each order.
    systemTags: ["name", "method", "status", "scenario", "check", "expected_response"],
  };
}
