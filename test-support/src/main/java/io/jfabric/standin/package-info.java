/** Stand-ins for hardware. Their C sources are this package's resources, and are compiled when a test first asks. */
@org.jspecify.annotations.NullMarked
package io.jfabric.standin;
