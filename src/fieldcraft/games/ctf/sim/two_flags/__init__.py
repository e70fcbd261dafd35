"""The rules of `mode=two_flags`. It shares sight, decisions, actions and movement with the classic mode."""
