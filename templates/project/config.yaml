# yaml-language-server: $schema=config.schema.json
# The line above lets an editor complete and check this file: config.schema.json lists every key.
# Every key is optional. Flags and variables win over this file.

# The agents, in turn order. Default: claude and codex if installed, and opencode if you have chosen its model.
# agents: [claude, codex]

# Commands that must pass before a review is paid for. Without this key they are detected at each run.
# GATES

# What makes a fresh checkout ready. Default: detected from the lockfile.
# SETUP

# Ignored files that each checkout needs.
# copy: [.env]

# What agents and gates may write and read: guard, strict or off.
# sandbox: guard

# Secret-looking variables that agents get, besides their provider's.
# passEnv: [NPM_TOKEN]

# Your pre-commit hook is a gate, and your commit-msg hooks see the delivered commit.
# hooks: true

# The limit for one run, or for a whole batch. Default: $50, and $200 for a batch.
# budget: { usd: 20, tokens: 5000000, time: 4h }

# Dollars for a million tokens, for a model whose price is not known.
# prices: { my-model: { input: 1.25, output: 10 } }

# auto merges when CI is green, approve waits for `autoresearch approve`, and never leaves the change open.
# merge: auto

# The review score that accepts a change.
# passingScore: 85

# A test that is red on the base too: ask ends the run for your word, and allow goes on.
# knownFailures: ask

# Paths whose edits wait for your word, besides CI and agent config.
# protect: ["migrations/**"]
