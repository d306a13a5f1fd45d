"""What changes weights: rollout-bias learners, fitted value iteration, DQN and demonstrations."""
