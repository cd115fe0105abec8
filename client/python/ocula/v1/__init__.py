"""The protocol's messages. scripts/generate makes the other modules here from proto/."""
