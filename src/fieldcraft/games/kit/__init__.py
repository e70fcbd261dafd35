"""What all games share: controllers, teams, events, recording and learning."""
