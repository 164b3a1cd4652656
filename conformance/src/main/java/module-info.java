/** The test kit that any provider runs. */
@org.jspecify.annotations.NullMarked
@SuppressWarnings("module") // fabtests is compiled later
module io.jfabric.conformance {
    requires static transitive org.jspecify;
    requires transitive io.jfabric.api;
    requires transitive org.junit.jupiter.api;
    requires io.jfabric.hmem;
    requires java.management;
    requires org.junit.platform.launcher;

    exports io.jfabric.conformance;
    exports io.jfabric.conformance.harness to
            io.jfabric.fabtests;

    opens io.jfabric.conformance to
            org.junit.platform.commons;
    opens io.jfabric.conformance.harness to
            org.junit.platform.commons;
}
