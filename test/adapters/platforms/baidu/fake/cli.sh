# Stands in for icafe-cli and icode-cli: `bash cli.sh <port> <program> <arguments>`. The fake on that port has the
# state. It is bash because the tests call it hundreds of times, and Node takes ten times as long to start.
LC_ALL=C
exec 3<>"/dev/tcp/127.0.0.1/$1"
shift
length=0
for word; do length=$((length + ${#word} + 1)); done
printf 'POST /%s HTTP/1.0\r\nContent-Length: %d\r\n\r\n' "$LOGGED_OUT" "$length" >&3
printf '%s\0' "$@" >&3
IFS= read -r -d '' reply <&3 2>/dev/null
case $reply in
  '') echo 'read tcp: connection reset by peer' >&2 && exit 1 ;;
  'HTTP/1.1 200'*) printf '%s\n' "${reply#*$'\r\n\r\n'}" ;;
  *) printf 'HTTP %s: %s\n' "${reply:9:3}" "${reply#*$'\r\n\r\n'}" >&2 && exit 4 ;;
esac
