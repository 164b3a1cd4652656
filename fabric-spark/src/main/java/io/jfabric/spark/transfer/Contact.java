package io.jfabric.spark.transfer;

import io.jfabric.Address;
import java.util.UUID;

/** What it takes to fetch from one server. Whoever has it can fetch all of that executor's blocks. */
public record Contact(Address address, UUID secret) {
    /** Reads the result of {@link #toText}. */
    public static Contact parse(String text) {
        String[] parts = text.split(" ", 2);
        return new Contact(Address.parse(parts[1]), UUID.fromString(parts[0]));
    }

    public String toText() {
        return secret + " " + address.toText();
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
