import org.jspecify.annotations.NullMarked;

/** The one dependency of an application: the API, both providers, jobs, collectives and futures. */
@NullMarked
module io.jfabric.runtime {
    requires static transitive org.jspecify;
    requires transitive io.jfabric.api;
    requires transitive io.jfabric.hmem;
    requires io.jfabric.efa; // so that jlink keeps the providers
    requires io.jfabric.os;
    requires java.management;
    requires static jdk.jfr;

    exports io.jfabric.runtime;
}
