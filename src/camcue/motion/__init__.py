"""The vocabulary, camera paths, labelling rules and the timeline. Pure geometry: no torch."""
