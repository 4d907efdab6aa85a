"""The `.shader_test` format of vkd3d: HLSL shaders, their resources, and probes of the results."""
