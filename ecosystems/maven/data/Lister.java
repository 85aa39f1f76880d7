import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.graph.DependencyNode;

/** A Maven extension that writes the list that resolved.h describes, and ends the build. */
public class Lister extends AbstractMavenLifecycleParticipant {
    private ProjectDependenciesResolver resolver;
    private final Set<String> modules = new HashSet<>();
    private final Set<String> lines = new TreeSet<>();

    @Override
    public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
        Path list = Paths.get(session.getUserProperties().getProperty("upwright.list"));
        for (MavenProject project : session.getProjects())
            modules.add(project.getGroupId() + ":" + project.getArtifactId() + ":" + project.getVersion());
        try {
            for (MavenProject project : session.getProjects()) {
                DefaultDependencyResolutionRequest request =
                    new DefaultDependencyResolutionRequest(project, session.getRepositorySession());
                request.setResolutionFilter((node, parents) -> false);
                Path folder = list.getParent().relativize(project.getBasedir().toPath());
                add(resolver.resolve(request).getDependencyGraph(), "-", "./" + folder);
            }
            Files.write(list, lines);
        } catch (DependencyResolutionException | IOException failure) {
            throw new MavenExecutionException(failure.getMessage(), failure);
        }
        System.exit(0);
    }

    private void add(DependencyNode parent, String parentId, String folder) {
        for (DependencyNode node : parent.getChildren()) {
            Artifact artifact = node.getArtifact();
            String id = artifact.getGroupId() + ":" + artifact.getArtifactId() + ":" + artifact.getBaseVersion();
            if (!modules.contains(id) && !node.getDependency().getScope().equals("system"))
                lines.add(id + " " + parentId + " " + folder);
            add(node, modules.contains(id) ? "-" : id, folder);
        }
    }
}
