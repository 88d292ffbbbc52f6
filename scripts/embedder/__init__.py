"""A local server for OpenAI's embeddings API. `run` starts it; docs/embedding.md describes it."""

import os

# Or ONNX Runtime would report its use to Microsoft. It reads this when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
