#!/bin/bash
# A scripted agent. A test's own cases are matched against TASK:KIND:NTH-CALL-OF-THAT-KIND.
# shellcheck disable=SC2317,SC2329 # The cases call these functions.
while [ $# -gt 0 ]; do
  case $1 in
    --task-slug) task=$2 ;;
    --model) model=$2 ;;
  esac
  shift
done
LOG=$(dirname "$0")/log
kind=$HARNESS_ATTEMPT_KIND
echo "$task:$kind:$model" >> "$LOG/calls"
n=$(grep -c -F "$task:$kind:" "$LOG/calls")
cp "$HARNESS_PROMPT_PATH" "$LOG/$task.$kind.$n"

# Replies with a status line, and exits with the code that follows it.
say() {
  echo "{\"kind\":\"usage\",\"usage\":{\"model\":\"$model\",\"input\":100,\"output\":10,\"costUsd\":0.25}}"
  echo "$1"
  exit "${2:-0}"
}
finish() { say '{"clean":true}'; }
pass() { say '{"verdict":"PASS","findings":[]}'; }
reject() { say "{\"verdict\":\"FAIL\",\"findings\":[{\"message\":\"$1\"}]}"; }
work() { echo "$task" > "$task.txt"; }
mark() { echo $$ > "$LOG/$1"; }
await() { until [ -e "$LOG/$1" ]; do sleep 0.02; done; }
# Waits until both tasks have been cut from the same head.
meet() { mark "met-$task"; await "met-$1"; await "met-$2"; }

case "$task:$kind:$n" in
  # CASES
  *:review:*) pass ;;
  *) work; finish ;;
esac
