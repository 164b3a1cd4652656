import org.jspecify.annotations.NullMarked;

/** jfabric's public API, and the interface that providers implement. */
@NullMarked
module io.jfabric.api {
    requires static transitive org.jspecify;

    exports io.jfabric;
    exports io.jfabric.management;
    exports io.jfabric.spi;

    uses io.jfabric.spi.Provider;
}
