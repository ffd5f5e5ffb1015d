"""The host API of the Cerebras SDK, as wsesim provides it. wsesim is not affiliated with Cerebras."""
