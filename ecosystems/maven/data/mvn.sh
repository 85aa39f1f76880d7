#!/bin/sh
# `mvn` in the sandbox. Maven reads no proxy variable, and only the checkout outlives a command.
proxies=
offline=--offline
if [ -n "$https_proxy" ]; then
    offline=
    for protocol in http https; do
        proxies="$proxies<proxy><id>$protocol</id><protocol>$protocol</protocol>"
        proxies="$proxies<host>127.0.0.1</host><port>${https_proxy##*:}</port>"
        proxies="$proxies<nonProxyHosts>localhost|127.0.0.1</nonProxyHosts></proxy>"
    done
fi
settings=$(mktemp) || exit
sed "s#<proxies/>#<proxies>$proxies</proxies>#" /upwright/jvm/settings.xml >"$settings"
export MAVEN_OPTS="-XX:TieredStopAtLevel=1 $MAVEN_OPTS"
exec "$UPWRIGHT_JVM_TOOL/bin/mvn" --batch-mode --global-settings "$settings" $offline \
    -Dstyle.color=never -Dmaven.repo.local="$UPWRIGHT_JVM_STORE/maven" \
    -Dmaven.build.cache.enabled=false -Dgradle.cache.local.enabled=false \
    -Ddevelocity.cache.local.enabled=false "$@"
