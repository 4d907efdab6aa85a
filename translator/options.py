"""What the device allows. Shaders and programs that need more are refused."""

from typing import Final

import attrs


@attrs.frozen(kw_only=True)
class Limits:
    """The values that the host reports from `getParameter`. The defaults suit Direct3D 11."""

    max_vertex_attribs: int = 16
    max_vertex_uniform_vectors: int = 4095
    max_fragment_uniform_vectors: int = 1024
    max_varying_vectors: int = 30
    max_vertex_texture_image_units: int = 16
    max_texture_image_units: int = 16
    max_combined_texture_image_units: int = 32
    max_draw_buffers: int = 8
    max_uniform_blocks: int = 12  # in one stage
    max_uniform_block_size: int = 65536  # in bytes
    min_program_texel_offset: int = -8
    max_program_texel_offset: int = 7
    max_clip_distances: int = 8
    max_cull_distances: int = 8
    max_combined_clip_and_cull_distances: int = 8
    max_transform_feedback_interleaved_components: int = 120
    max_transform_feedback_separate_attribs: int = 4
    max_transform_feedback_separate_components: int = 4
    max_point_size: float = 1024.0


DEFAULT_LIMITS: Final = Limits()
