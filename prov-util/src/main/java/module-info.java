import org.jspecify.annotations.NullMarked;

/** The semantics that all of jfabric's own providers share. */
@NullMarked
@SuppressWarnings("module") // the providers named here are compiled later
module io.jfabric.provider {
    requires static transitive org.jspecify;
    requires static jdk.jfr;
    requires transitive io.jfabric.api;
    requires transitive io.jfabric.hmem;
    requires io.jfabric.bufpool;
    requires io.jfabric.os;

    exports io.jfabric.provider.access to
            io.jfabric.shm,
            io.jfabric.efa;
    exports io.jfabric.provider.atomic to
            io.jfabric.shm,
            io.jfabric.efa;
    exports io.jfabric.provider.completion to
            io.jfabric.shm,
            io.jfabric.efa;
    exports io.jfabric.provider.credit to
            io.jfabric.shm,
            io.jfabric.efa;
    exports io.jfabric.provider.discovery to
            io.jfabric.shm,
            io.jfabric.efa;
    exports io.jfabric.provider.domain to
            io.jfabric.shm,
            io.jfabric.efa;
    exports io.jfabric.provider.endpoint to
            io.jfabric.shm,
            io.jfabric.efa;
    exports io.jfabric.provider.waiting to
            io.jfabric.shm,
            io.jfabric.efa;
    exports io.jfabric.provider.matching to
            io.jfabric.shm,
            io.jfabric.efa;
    exports io.jfabric.provider.operation to
            io.jfabric.shm,
            io.jfabric.efa;
    exports io.jfabric.provider.peer to
            io.jfabric.shm,
            io.jfabric.efa;
    exports io.jfabric.provider.region to
            io.jfabric.shm,
            io.jfabric.efa;
    exports io.jfabric.provider to
            io.jfabric.shm,
            io.jfabric.efa;
}
