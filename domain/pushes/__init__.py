"""What the owner sends to a remote: a candidate's branch for a pull request, or the target after a landing."""
