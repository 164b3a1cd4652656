import org.jspecify.annotations.NullMarked;

/** The efa provider. */
@NullMarked
module io.jfabric.efa {
    requires static org.jspecify;
    requires io.jfabric.bufpool;
    requires io.jfabric.os;
    requires io.jfabric.provider;
    requires io.jfabric.shm;

    provides io.jfabric.spi.Provider with
            io.jfabric.efa.EfaProvider;
}
