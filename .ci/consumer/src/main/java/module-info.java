module com.example {
    requires io.jfabric.runtime;
}
