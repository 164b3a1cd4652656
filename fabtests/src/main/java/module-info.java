import org.jspecify.annotations.NullMarked;

/** The fabtests command line. */
@NullMarked
@SuppressWarnings("requires-automatic") // HdrHistogram has no descriptor
module io.jfabric.fabtests {
    requires static org.jspecify;
    requires HdrHistogram;
    requires com.google.gson;
    requires info.picocli;
    requires io.jfabric.api;
    requires io.jfabric.conformance;
    requires io.jfabric.efa;
    requires io.jfabric.hmem;
    requires io.jfabric.os;
    requires io.jfabric.runtime;
    requires io.jfabric.verbs;
    requires java.logging;
    requires java.management;
    requires jdk.attach;
    requires jdk.jfr;

    opens io.jfabric.fabtests to
            info.picocli;
}
