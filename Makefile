.PHONY: quickstart test lint check

quickstart test lint:
	scripts/$@

check:
	.ci/run
