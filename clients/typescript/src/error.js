export class FreshetError extends Error {
  name = "FreshetError";

  /**
   * @param {string} code
   * @param {string} detail
   * @param {{status?: number, retryAfterMs?: number, cause?: unknown}} [more]
   */
  constructor(code, detail, { status = 0, retryAfterMs = 0, cause } = {}) {
    super(detail, { cause });
    this.code = code;
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }
}

/**
 * The error that a problem document stands for. A proxy may have sent anything else.
 * @param {string} body
 * @param {Response} [response]
 */
export function problemOf(body, response) {
  const header = response?.headers.get("Retry-After") ?? "";
  const retryAfterMs = Math.max(0, (/^\d+$/.test(header) ? 1000 * +header : Date.parse(header) - Date.now()) || 0);
  let problem;
  try {
    problem = JSON.parse(body);
  } catch {
    problem = null;
  }
  const status = response?.status ?? problem?.status;
  return new FreshetError(problem?.code ?? "bad_answer", problem?.detail ?? `HTTP ${status}: ${body.slice(0, 200)}`, {
    status,
    retryAfterMs,
  });
}
