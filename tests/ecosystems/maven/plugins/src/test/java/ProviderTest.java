/** Surefire fetches its provider only for a project that has a test. */
public class ProviderTest {
    @org.junit.Test
    public void runs() {}
}
