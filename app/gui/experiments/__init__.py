"""The Experiments tab: `rollscope eval` in the window."""
