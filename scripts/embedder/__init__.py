"""A local server for OpenAI's embeddings API. `run` starts it; docs/embedding.md describes it."""
