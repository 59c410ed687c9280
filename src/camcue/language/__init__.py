"""Prompts, VideoLLM back ends, guidance and faithfulness."""
