import { FreshetError } from "./error.js";
import { parse } from "./json.js";

/** @import * as api from "./index.d.ts" */

const TOLERANCE_S = 300;

/** @param {string} text */
const utf8 = (text) => new TextEncoder().encode(text);

/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

/** @param {Uint8Array} bytes */
const toBase64Url = (bytes) =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

/** @param {BufferSource} secret */
const hmacKey = (secret) =>
  crypto.subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, ["sign", "verify"]);

/** @type {typeof api.signToken} */
export async function signToken(secret, { expiresIn, filter, collections, fields, audience, ...unknown }) {
  // A misspelt claim would leave the token wider than was meant.
  if (Object.keys(unknown).length > 0) throw new TypeError(`a token has no claim ${Object.keys(unknown)[0]}`);
  if (!Number.isFinite(expiresIn)) throw new TypeError("expiresIn must be a number of seconds");
  const claims = { exp: Math.floor(Date.now() / 1000 + expiresIn), filter, collections, fields, aud: audience };
  const signed = [{ alg: "HS256", typ: "JWT" }, claims]
    .map((part) => toBase64Url(utf8(JSON.stringify(part))))
    .join(".");
  const signature = await crypto.subtle.sign("HMAC", await hmacKey(utf8(secret)), utf8(signed));
  return `${signed}.${toBase64Url(new Uint8Array(signature))}`;
}

/** @type {typeof api.verifyWebhook} */
export async function verifyWebhook(secrets, headers, body) {
  const pairs = typeof headers.entries === "function" ? [...headers.entries()] : Object.entries(headers);
  /** @param {string} wanted */
  const header = (wanted) => String(pairs.find(([name]) => name.toLowerCase() === wanted)?.[1] ?? "");
  const timestamp = header("webhook-timestamp");
  if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_S)) {
    throw new FreshetError("bad_signature", "the webhook-timestamp is missing, or over five minutes from now");
  }
  const text = typeof body === "string" ? body : new TextDecoder().decode(body);
  const signed = utf8(`${header("webhook-id")}.${timestamp}.${text}`);
  for (const secret of [secrets].flat()) {
    const key = await hmacKey(fromBase64(secret.replace(/^whsec_/, "")));
    for (const [, signature] of header("webhook-signature").matchAll(/v1,([A-Za-z0-9+/]{43}=)/g)) {
      if (await crypto.subtle.verify("HMAC", key, fromBase64(signature), signed)) return parse(text);
    }
  }
  throw new FreshetError("bad_signature", "no signature fits; pass the body as it came, before any JSON parser");
}
