# Stands in for go or cargo, whose test results exist only in what they print.
# Usage: sh shim.sh <go|cargo> <node> <the folder that put this on PATH> <the tool's arguments>
tool=$1 node=$2 own=$3
shift 3

rest=:$PATH:
while case $rest in *":$own:"*) true ;; *) false ;; esac do
  rest=${rest%%":$own:"*}:${rest#*":$own:"}
done
rest=${rest#:}
PATH=${rest%:}

# Finds the subcommand, and how many words there are up to it.
subcommand= position=0 is_value=
for word; do
  position=$((position + 1))
  if [ -n "$is_value" ]; then is_value= && continue; fi
  case $word in
    -C | -Z | --color | --config) is_value=1 ;;
    -* | +*) ;;
    *) subcommand=$word && break ;;
  esac
done
case $tool:$subcommand in
  go:test | cargo:test | cargo:t) [ -n "${AUTORESEARCH_RESULTS-}" ] || exec "$tool" "$@" ;;
  *) exec "$tool" "$@" ;;
esac

# A runner that a test starts is not the gate's, so its results must not count.
results=$AUTORESEARCH_RESULTS
unset AUTORESEARCH_RESULTS

style=brief
if [ "$tool" = go ]; then
  flag=-json
  # Go wants -C before any other flag.
  case ${2-} in -C) position=3 ;; -C=*) position=2 ;; esac
  set -f
  for word in ${GOFLAGS-} "$@"; do
    case $word in --?*) word=${word#-} ;; esac
    case $word in
      -args) break ;;
      -c | -n | -h | -help | -list | -list=* | -bench | -bench=* | -fuzz | -fuzz=* | -json=false) exec go "$@" ;;
      -json | -json=true) style=json ;;
      -v | -v=true | -test.v) [ $style = json ] || style=verbose ;;
    esac
  done
else
  # Without it, the first binary that fails would hide the others.
  flag=--no-fail-fast
  for word; do
    case $word in
      --) break ;;
      --no-run | -h | --help) exec cargo "$@" ;;
      --no-fail-fast) flag= ;;
    esac
  done
fi

index=0
for word; do
  shift
  index=$((index + 1))
  set -- "$@" "$word"
  if [ $index = $position ] && [ -n "$flag" ]; then set -- "$@" "$flag"; fi
done

# One pipe keeps the two streams in order. The exit code follows in it, so that the relay ends with the tool even if
# a test leaves a process behind that holds the pipe.
{
  "$tool" "$@" 2>&1
  echo "autoresearch-exit-$$ $?"
} | NODE_OPTIONS= NODE_V8_COVERAGE= "$node" "${0%/*}/relay.cjs" "$tool" $style "$results" "autoresearch-exit-$$ "
