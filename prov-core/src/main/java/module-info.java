import org.jspecify.annotations.NullMarked;

/** The semantics that providers share. This module is internal. */
@NullMarked
@SuppressWarnings({"module", "exports"
}) // the providers named here are compiled later, and use only what is exported to them
module io.jfabric.core {
    requires static transitive org.jspecify;
    requires static jdk.jfr;
    requires transitive io.jfabric.api;
    requires transitive io.jfabric.hmem;
    requires io.jfabric.bufpool;
    requires io.jfabric.os;

    exports io.jfabric.core to
            io.jfabric.provider,
            io.jfabric.shm,
            io.jfabric.net,
            io.jfabric.verbs,
            io.jfabric.efa;
    exports io.jfabric.core.discovery to
            io.jfabric.shm,
            io.jfabric.net;
    exports io.jfabric.core.domain to
            io.jfabric.shm,
            io.jfabric.net;
}
