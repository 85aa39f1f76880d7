#!/bin/sh
# `gradle` in the sandbox. Gradle reads no proxy variable, and only the checkout outlives a command.
network=--offline
if [ -n "$https_proxy" ]; then
    network='-Dhttp.nonProxyHosts=localhost|127.0.0.1'
    for protocol in http https; do
        network="$network -D$protocol.proxyHost=127.0.0.1 -D$protocol.proxyPort=${https_proxy##*:}"
    done
    # This reaches the daemon too, which does not live long enough to gain from the better compiler.
    export JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1
fi
export GRADLE_USER_HOME="$UPWRIGHT_JVM_STORE/gradle"
export GRADLE_OPTS="-XX:TieredStopAtLevel=1 $GRADLE_OPTS"
exec "$UPWRIGHT_JVM_TOOL/bin/gradle" --no-daemon --no-build-cache --console=plain $network \
    --init-script /upwright/jvm/init.gradle -Dorg.gradle.configuration-cache=false \
    -Dorg.gradle.unsafe.configuration-cache=false -Dorg.gradle.unsafe.isolated-projects=false \
    -Dorg.gradle.vfs.watch=false -Pkotlin.compiler.execution.strategy=in-process "$@"
