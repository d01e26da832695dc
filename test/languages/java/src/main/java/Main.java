import cdk8s.argocd.*;
import java.util.List;
import java.util.Map;
import org.cdk8s.App;
import org.cdk8s.Chart;

public class Main {
  public static void main(String[] args) {
    App app = new App();
    ArgoInstance.Builder.create().version("3.4").build().applyTo(app);
    Chart apps = new Chart(app, "apps");
    ArgoHelmApplication web = ArgoHelmApplication.Builder.create(apps, "web")
        .chart(HelmChart.fromRepository("https://charts.example.com", "web", "1.0.0"))
        .project(ArgoProject.fromName("team"))
        .destination(ArgoDestination.builder().namespace("web").build())
        .valueLayers(List.of(HelmValues.fromYaml("replicaCount: 2")))
        .values(Map.of("resources", Map.of("limits", HelmValues.NULL), "ports", List.of(80)))
        .appVersion("1.10")
        .appVersionPaths(List.of(List.of("image", "tag")))
        .syncPolicy(ArgoSyncPolicy.builder().automated(ArgoAutomatedSync.builder().build()).build())
        .deletionPolicy(ArgoDeletionPolicy.CASCADE)
        .build();
    web.addValues(Map.of("debug", false));
    ArgoAppOfApps.Builder.create(new Chart(app, "root"), "root")
        .children(apps)
        .repository(ArgoOutputRepository.builder().url("https://git.example.com/apps.git").path("dist").build())
        .build();
    System.out.print(app.synthYaml());
  }
}
