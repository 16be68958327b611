// The parts of the API's documents that the page reads. docs/openapi.json has them in full.

/**
 * @typedef {"waiting" | "running" | "ready" | "passed" | "failed" | "timed_out" | "skipped" | "cancelled" |
 *   "not_selected" | "error" | "lost"} Status
 */

/**
 * @typedef {object} Problem
 * @property {string} file
 * @property {number | null} line
 * @property {number | null} column
 * @property {"error" | "warning" | "info"} severity
 * @property {string} message
 * @property {string | null} code
 */

/** @typedef {{status: "hit" | "miss" | "off" | "refused", reason: string | null, stored: boolean}} CacheReport */

/**
 * @typedef {object} Job
 * @property {string} name
 * @property {"command" | "group" | "service"} kind
 * @property {string[]} needs
 * @property {Status} state
 * @property {boolean} restored
 * @property {number | null} exit_code
 * @property {string | null} detail
 * @property {number} attempts
 * @property {boolean} requested
 * @property {number | null} started_ms
 * @property {number} duration_ms
 * @property {number} saved_ms
 * @property {CacheReport | null} cache
 * @property {Problem[]} problems
 * @property {number} omitted_problems
 */

/**
 * @typedef {object} RunSummary
 * @property {string} id
 * @property {Status} state
 * @property {string} started_at
 * @property {number} duration_ms
 * @property {number} saved_ms
 * @property {number} executed_ms
 * @property {string} title
 * @property {Record<"jobs" | "passed" | "failed" | "restored" | "missed", number>} counts
 */

/** @typedef {RunSummary & {jobs: Job[], critical_path: string[], notices: {severity: string, text: string}[]}} Run */

/**
 * @typedef {object} Task
 * @property {string} name
 * @property {string} description
 * @property {Job["kind"]} kind
 * @property {string[]} argv
 * @property {string[]} needs
 * @property {boolean} cached
 * @property {boolean} default
 * @property {boolean} restored
 * @property {{run: string, state: Status} | null} latest
 */

/** @typedef {{root: string, jobs: Task[]}} Workspace */

/** @typedef {{key: string, label: string, created_at: string, last_hit_at: string | null, size_bytes: number}} Entry */

/** @typedef {{stats: {entries: number, bytes: number, max_size: number}, entries: Entry[]}} Cache */

/**
 * @typedef {object} LogOutline
 * @property {number} bytes
 * @property {number} lines
 * @property {number} duration_ms
 * @property {boolean} finished
 * @property {boolean} cut
 * @property {number} restarts
 * @property {{at_ms: number, lines: number}[]} pace
 */

export {};
