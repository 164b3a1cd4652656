import org.jspecify.annotations.NullMarked;

/** Memory interfaces, and the cursor that copies between them. */
@NullMarked
module io.jfabric.hmem {
    requires static transitive org.jspecify;
    requires transitive io.jfabric.api;

    exports io.jfabric.hmem;
}
