/** How a further kind of device memory plugs in. Applications need none of it. */
package io.jfabric.hmem.spi;
