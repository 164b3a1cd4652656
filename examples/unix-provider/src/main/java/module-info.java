import org.jspecify.annotations.NullMarked;

/** A jfabric provider over Unix domain sockets. */
@NullMarked
module com.example.unix {
    requires io.jfabric.provider;

    provides io.jfabric.spi.Provider with
            com.example.unix.UnixProvider;
}
