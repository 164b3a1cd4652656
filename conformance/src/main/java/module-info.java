/** The test kit that any provider runs. */
@org.jspecify.annotations.NullMarked
module io.jfabric.conformance {
    requires static transitive org.jspecify;
    requires transitive io.jfabric.api;

    exports io.jfabric.conformance.harness;
}
