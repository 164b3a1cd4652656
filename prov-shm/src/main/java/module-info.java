import org.jspecify.annotations.NullMarked;

/** The shared-memory provider, for processes of one host. */
@NullMarked
module io.jfabric.shm {
    requires static org.jspecify;
    requires io.jfabric.os;
    requires io.jfabric.provider;

    provides io.jfabric.spi.Provider with
            io.jfabric.shm.ShmProvider;
}
