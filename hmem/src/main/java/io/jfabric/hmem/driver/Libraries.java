package io.jfabric.hmem.driver;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Structure;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.hmem.spi.MemoryDriver;
import java.util.Map;

/** Binds a class's native methods to a driver's library. */
final class Libraries {
    /** JNA's default would add the library's symbols to those of the whole process. */
    private static final int RTLD_LAZY = 1;

    private Libraries() {}

    /** An IPC handle, which both drivers take by value. */
    @Structure.FieldOrder("bytes")
    public static final class Handle extends Structure implements Structure.ByValue {
        /** The driver's own bytes. */
        public byte[] bytes = new byte[MemoryDriver.HANDLE_BYTES];

        /** Makes a blank handle, for JNA. */
        public Handle() {}

        Handle(byte[] bytes) {
            this.bytes = bytes;
            write();
        }
    }

    static NativeLibrary bind(Class<?> api, String file, String remedy) {
        NativeLibrary library;
        try {
            library = NativeLibrary.getInstance(file, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_LAZY));
        } catch (UnsatisfiedLinkError e) {
            String cause =
                    String.valueOf(e.getMessage()).lines().skip(1).findFirst().orElse(e.getMessage());
            throw new FabricException(Errno.ENOSYS, cause + "; " + remedy, e);
        }
        Native.register(api, library);
        return library;
    }
}
