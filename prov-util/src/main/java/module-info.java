import org.jspecify.annotations.NullMarked;

/** The toolkit with which to write a provider on byte streams. */
@NullMarked
module io.jfabric.provider {
    requires static transitive org.jspecify;
    requires transitive io.jfabric.api;
    requires transitive io.jfabric.hmem;
    requires transitive io.jfabric.net;
    requires io.jfabric.core;
    requires io.jfabric.os;

    exports io.jfabric.transport;
}
