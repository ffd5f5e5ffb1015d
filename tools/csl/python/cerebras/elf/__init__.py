"""The runtime that SdkRuntime replaced in SDK 0.9."""

raise ImportError("cerebras.elf, with CSELFRunner and ELFMemory, is not supported by wsesim: use SdkRuntime")
