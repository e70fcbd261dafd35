"""pSense (Schmieg and others, 2008): updates go straight to near nodes, and sensors introduce newcomers."""
