package io.jfabric.efa.verbs;

/**
 * The sizes, offsets and constants of {@code verbs.h} and {@code efadv.h} that the binding uses, under their C names.
 * A dot in a field's path is two underscores. {@code AbiTest} holds each to the headers.
 */
final class Abi {
    static final int IBV_ACCESS_LOCAL_WRITE = 1;
    static final int IBV_ACCESS_REMOTE_WRITE = 2;
    static final int IBV_ACCESS_REMOTE_READ = 4;
    static final int IBV_QPT_DRIVER = 255;
    static final int IBV_QPS_INIT = 1;
    static final int IBV_QPS_RTR = 2;
    static final int IBV_QPS_RTS = 3;
    static final int IBV_QP_STATE = 1;
    static final int IBV_QP_PKEY_INDEX = 16;
    static final int IBV_QP_PORT = 32;
    static final int IBV_QP_QKEY = 64;
    static final int IBV_QP_RNR_RETRY = 2048;
    static final int IBV_QP_SQ_PSN = 65536;
    static final int IBV_QP_INIT_ATTR_PD = 1;
    static final int IBV_QP_INIT_ATTR_SEND_OPS_FLAGS = 64;
    static final int IBV_QP_EX_WITH_SEND = 4;
    static final int IBV_QP_EX_WITH_SEND_WITH_IMM = 8;
    static final int IBV_QP_EX_WITH_RDMA_READ = 16;
    static final int IBV_QP_EX_WITH_RDMA_WRITE = 1;
    static final int IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM = 2;
    static final int IBV_PORT_ACTIVE = 4;
    static final int IBV_WC_STANDARD_FLAGS = 127;
    static final int IBV_WC_RECV_RDMA_WITH_IMM = 129;
    static final int EFADV_DEVICE_ATTR_CAPS_RDMA_READ = 1;
    static final int EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE = 8;
    static final int EFADV_DEVICE_ATTR_CAPS_RNR_RETRY = 2;
    static final int EFADV_DEVICE_ATTR_CAPS_CQ_WITH_SGID = 4;
    static final int EFADV_WC_EX_WITH_SGID = 1;
    static final int EFADV_DEVICE_ATTR_CAPS_UNSOLICITED_WRITE_RECV = 16;
    static final int EFADV_WC_EX_WITH_IS_UNSOLICITED = 2;
    static final int EFADV_QP_FLAGS_UNSOLICITED_WRITE_RECV = 1;
    static final int EFADV_QP_DRIVER_TYPE_SRD = 0;

    private Abi() {}

    static final class IbvDevice {
        static final int NAME = 24;
    }

    static final class IbvContext {
        static final int OPS__REQ_NOTIFY_CQ = 104;
        static final int OPS__POST_RECV = 216;
    }

    static final class IbvDeviceAttr {
        static final int SIZEOF = 232;
        static final int VENDOR_PART_ID = 100;
        static final int MAX_QP = 108;
        static final int MAX_CQE = 132;
        static final int MAX_AH = 200;
    }

    static final class IbvPortAttr {
        static final int SIZEOF = 56;
        static final int STATE = 0;
        static final int MAX_MSG_SZ = 20;
    }

    static final class IbvMr {
        static final int LKEY = 36;
        static final int RKEY = 40;
    }

    static final class IbvAhAttr {
        static final int SIZEOF = 32;
        static final int GRH__DGID = 0;
        static final int IS_GLOBAL = 29;
        static final int PORT_NUM = 30;
    }

    static final class IbvCompChannel {
        static final int FD = 8;
    }

    static final class IbvCqInitAttrEx {
        static final int SIZEOF = 56;
        static final int CQE = 0;
        static final int CHANNEL = 16;
        static final int WC_FLAGS = 32;
    }

    static final class IbvPollCqAttr {
        static final int SIZEOF = 4;
    }

    static final class IbvCqEx {
        static final int STATUS = 132;
        static final int WR_ID = 136;
        static final int START_POLL = 144;
        static final int NEXT_POLL = 152;
        static final int END_POLL = 160;
        static final int READ_OPCODE = 168;
        static final int READ_VENDOR_ERR = 176;
        static final int READ_BYTE_LEN = 184;
        static final int READ_IMM_DATA = 192;
        static final int READ_SRC_QP = 208;
        static final int READ_SLID = 224;
    }

    static final class IbvQpInitAttrEx {
        static final int SIZEOF = 136;
        static final int SEND_CQ = 8;
        static final int RECV_CQ = 16;
        static final int CAP__MAX_SEND_WR = 32;
        static final int CAP__MAX_RECV_WR = 36;
        static final int CAP__MAX_SEND_SGE = 40;
        static final int CAP__MAX_RECV_SGE = 44;
        static final int CAP__MAX_INLINE_DATA = 48;
        static final int QP_TYPE = 52;
        static final int SQ_SIG_ALL = 56;
        static final int COMP_MASK = 60;
        static final int PD = 64;
        static final int SEND_OPS_FLAGS = 128;
    }

    static final class IbvQpAttr {
        static final int SIZEOF = 144;
        static final int QP_STATE = 0;
        static final int QKEY = 16;
        static final int PORT_NUM = 129;
        static final int RNR_RETRY = 132;
    }

    static final class IbvQp {
        static final int QP_NUM = 52;
    }

    static final class IbvQpEx {
        static final int WR_ID = 168;
        static final int WR_RDMA_READ = 216;
        static final int WR_RDMA_WRITE = 224;
        static final int WR_RDMA_WRITE_IMM = 232;
        static final int WR_SEND = 240;
        static final int WR_SEND_IMM = 248;
        static final int WR_SET_UD_ADDR = 272;
        static final int WR_SET_INLINE_DATA = 288;
        static final int WR_SET_SGE = 304;
        static final int WR_START = 320;
        static final int WR_COMPLETE = 328;
    }

    static final class IbvSge {
        static final int SIZEOF = 16;
        static final int ADDR = 0;
        static final int LENGTH = 8;
        static final int LKEY = 12;
    }

    static final class IbvRecvWr {
        static final int SIZEOF = 32;
        static final int WR_ID = 0;
        static final int NEXT = 8;
        static final int SG_LIST = 16;
        static final int NUM_SGE = 24;
    }

    static final class EfadvDeviceAttr {
        static final int SIZEOF = 32;
        static final int MAX_SQ_WR = 8;
        static final int MAX_RQ_WR = 12;
        static final int INLINE_BUF_SIZE = 20;
        static final int DEVICE_CAPS = 24;
        static final int MAX_RDMA_SIZE = 28;
    }

    static final class EfadvAhAttr {
        static final int SIZEOF = 16;
        static final int AHN = 8;
    }

    static final class EfadvCq {
        static final int WC_IS_UNSOLICITED = 16;
    }

    static final class EfadvCqInitAttr {
        static final int WC_FLAGS = 8;
    }

    static final class EfadvQpInitAttr {
        static final int DRIVER_QP_TYPE = 8;
        static final int FLAGS = 12;
        static final int SL = 14;
    }
}
