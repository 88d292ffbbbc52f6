export { Client } from "./client.js";
export { consume } from "./consumer.js";
export { FreshetError } from "./error.js";
export { allOf, anyOf, field, where } from "./filter.js";
export { signToken, verifyWebhook } from "./signatures.js";
