import org.jspecify.annotations.NullMarked;

/** The semantics that providers share, and the toolkit with which to write another. */
@NullMarked
@SuppressWarnings("module") // the providers named here are compiled later
module io.jfabric.provider {
    requires static transitive org.jspecify;
    requires static jdk.jfr;
    requires transitive io.jfabric.api;
    requires transitive io.jfabric.hmem;
    requires io.jfabric.bufpool;
    requires io.jfabric.os;

    exports io.jfabric.transport;
    exports io.jfabric.provider to
            io.jfabric.shm,
            io.jfabric.efa;
}
