#!/bin/sh
# Lists what each module resolves to. No plugin runs, and only POMs are fetched.
set -e
list=$PWD/$UPWRIGHT_JVM_LIST
rm -f "$list"
mkdir -p /tmp/lister/META-INF/plexus
cat >/tmp/lister/META-INF/plexus/components.xml <<'END'
<component-set><components><component>
  <role>org.apache.maven.AbstractMavenLifecycleParticipant</role>
  <role-hint>upwright</role-hint>
  <implementation>Lister</implementation>
  <requirements><requirement>
    <role>org.apache.maven.project.ProjectDependenciesResolver</role>
    <field-name>resolver</field-name>
  </requirement></requirements>
</component></components></component-set>
END
javac -J-XX:TieredStopAtLevel=1 -nowarn -proc:none -cp "$UPWRIGHT_JVM_TOOL/lib/*" -d /tmp/lister \
    /upwright/jvm/Lister.java
mvn --no-transfer-progress -Dmaven.ext.class.path=/tmp/lister -Dupwright.list="$list" validate
test -f "$list"
