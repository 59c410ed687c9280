"""The camera path of VGGT (Wang et al., 2025): camera tokens, poses and field of view."""
