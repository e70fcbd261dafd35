"""pSense (Schmieg and others, 2008): multicast to near peers, with sensors that find approaching ones."""
