import org.jspecify.annotations.NullMarked;

/** The shared-memory provider, for processes of one host. */
@NullMarked
@SuppressWarnings({"module", "exports"}) // prov-net is compiled later, and reads the same modules
module io.jfabric.shm {
    requires static org.jspecify;
    requires io.jfabric.bufpool;
    requires io.jfabric.os;
    requires io.jfabric.core;

    exports io.jfabric.shm to
            io.jfabric.net;

    provides io.jfabric.spi.Provider with
            io.jfabric.shm.ShmProvider;
}
