import org.jspecify.annotations.NullMarked;

/** Memory interfaces, and the cursor that copies between them. */
@NullMarked
module io.jfabric.hmem {
    requires static transitive org.jspecify;
    requires transitive io.jfabric.api;
    requires io.jfabric.os;
    requires com.sun.jna;

    exports io.jfabric.hmem;
    exports io.jfabric.hmem.spi;

    opens io.jfabric.hmem.driver to
            com.sun.jna;

    uses io.jfabric.hmem.spi.MemoryInterface;
}
